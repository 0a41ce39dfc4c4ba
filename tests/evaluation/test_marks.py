import pytest
from playwright.sync_api import expect, sync_playwright

from grader.evaluation import html
from tests.evaluation.support import FALSE_ALARM, RIGHT, agent, run_suite, values, write_suite
from tests.reports.test_page import CHROMIUM, QUIET
from tests.support.workspace import finding

HOSTILE = '</script><img src=x onerror="document.title=1"> "引用": #\x7f {{ x }}'


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
def test_marks_become_cases_that_score_as_marked(space):
    write_suite(space, flawed=1, sound=1)

    def raises(number, run):
        return [RIGHT, finding("The job uses", HOSTILE, "minor"), FALSE_ALARM] if number == 0 else []

    space.write("page.html", html.render(run_suite(space, agent(raises))))
    faults = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.goto((space.root / "page.html").as_uri())
        expect(page.locator("#export")).to_be_disabled()
        page.get_by_text("d0.md", exact=True).click()
        page.locator(".finding", has_text="onerror").get_by_role("button", name="Right").click()
        page.locator(".finding", has_text="dull").get_by_role("button", name="Wrong").click()
        page.reload()
        expect(page.locator("#marked")).to_have_text("2 marked")
        with page.expect_download() as download:
            page.locator("#export").click()
        download.value.save_as(space.root / "suite/marked.yaml")
        assert (faults, page.locator("img").count()) == ([], 0)

    result = run_suite(space, agent(raises), suite="suite/marked.yaml")
    (source,) = result["sources"]
    assert [label["problem"] for label in source["spec"]["expect"]][1:] == [HOSTILE]
    assert [label["quote"] for label in source["spec"]["reject"]] == ["Tell finance."]
    assert (values(result)["recall"], values(result)["false_alarms"]) == (1, 1)
