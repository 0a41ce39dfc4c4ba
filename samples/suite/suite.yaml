# A model wrote these documents and their labels. The format is described in docs/evaluation.md.
labels: model-labelled
cases:
  # Consistency: defects
  - document: en/webhooks.md
    viewpoints: [consistency]
    expect:
      - quote: more than six hours
        also: [An event is attempted at most five times, "| 4 | 2 hours |"]
        problem: The waits in the table add up to 2 hours 36 minutes, but retries are said to go on for over six hours.
  - document: en/pagination.md
    viewpoints: [consistency]
    expect:
      - quote: status="refunded"
        also: [Any other value gives a 400 error]
        problem: The example filters by `refunded`, which is not among the allowed statuses.
  - document: en/key-rotation.md
    viewpoints: [consistency]
    expect:
      - quote: Wait 30 minutes
        also: [A token lives for one hour]
        problem: Tokens live for an hour, so they have not all expired after the 30 minutes of step 4.
  - document: en/feature-flags.md
    viewpoints: [consistency]
    expect:
      - quote: that pod serves the new checkout
        also: [overrides the flag service]
        problem: The environment overrides the flag service, so the pod in the example would keep the flag off.
  - document: en/backup-schedule.md
    viewpoints: [consistency]
    expect:
      - quote: backup --full
        also: [A full backup is taken every Sunday]
        problem: The cron line takes the full backup on Monday (1), but the text says Sunday.
  - document: en/roles.md
    viewpoints: [consistency]
    expect:
      - quote: Editor is enough
        also: [Create access tokens]
        problem: Editor is said to be enough for setting up an access token, which the table denies to Editors.
  - document: en/upload-client.md
    viewpoints: [consistency]
    expect:
      - quote: for a week
        problem: Unfinished parts are said to be held for a week, but the linked limits delete them after 48 hours.
  - document: ja/paid-leave.md
    viewpoints: [consistency]
    expect:
      - quote: 繰り越せるのは4日です
        also: [繰り越した分から先に消化します]
        problem: 繰り越し分から先に消化するなら残り9日はすべて当年度分で繰り越せるが、例は4日としている。
  - document: ja/csv-import.md
    viewpoints: [consistency]
    expect:
      - quote: "1000577"
        also: [半角数字8桁]
        problem: そのまま取り込めるという例の member_id が7桁で、8桁という定義に合わない。
  - document: ja/incident-levels.md
    viewpoints: [consistency]
    expect:
      - quote: 帳票の出力だけが失敗し
        also: [一部の利用者または一部の機能に影響がある]
        problem: 一部の機能の障害は表では S2（1時間以内に当番へ連絡）だが、例は起票と翌営業日の対応で足りるとしている。
  - document: ja/file-sync.md
    viewpoints: [consistency]
    expect:
      - quote: 手元が正常な状態に戻ります
        also: [手元の内容で共有サーバーを上書きします]
        problem: 手元を戻すのは pull なのに push と書いてあり、従うと共有サーバーを壊れた内容で上書きする。
  - document: ja/shipping-fees.md
    viewpoints: [consistency]
    expect:
      - quote: 5,400円
        also: [クーポンを適用した後の商品合計]
        problem: 適用後は4,900円なので送料は600円になるはずだが、計算例は0円としている。
  - document: ja/laptop-return.md
    viewpoints: [consistency]
    expect:
      - quote: 手順3の代わりに
        also: [ディスクを消去していないパソコンの発送は禁止]
        problem: 宅配便で置き換わるのは持参する手順4なのに、初期化の手順3を指している。

  # Consistency: sound documents
  - document: en/storage-limits.md
    viewpoints: [consistency]
    reject:
      - { quote: 400 buckets, problem: "100 buckets is only the default, and can be raised." }
  - document: en/rate-limits.md
    viewpoints: [consistency]
    reject:
      - { quote: "X-RateLimit-Limit: 60", problem: "The example answers a search, whose limit is 60." }
  - document: en/log-retention.md
    viewpoints: [consistency]
    reject:
      - { quote: "search_days: 90", problem: A team may choose another period than 30 days. }
  - document: en/error-codes.md
    viewpoints: [consistency]
    reject:
      - { quote: "amount: 50", problem: The API counts in cents. }
  - document: en/local-setup.md
    viewpoints: [consistency]
    reject:
      - { quote: reach it on 15432, problem: One port is inside the container and the other outside. }
  - document: ja/maintenance-window.md
    viewpoints: [consistency]
    reject:
      - { quote: 火曜日の17時から19時, problem: 日本時間の水曜2時から4時を UTC で表したもので、矛盾しない。 }
  - document: ja/password-policy.md
    viewpoints: [consistency]
    reject:
      - { quote: "min_length: 16", problem: 管理者向けの設定なので16文字で正しい。1800秒は30分である。 }
  - document: ja/guest-wifi.md
    viewpoints: [consistency]
    reject:
      - { quote: 15人の場合は, problem: 10人は1回の発行あたりの上限である。 }

  # Consistency: carried findings
  - document: en/cache-headers.md
    viewpoints: [consistency]
    previous:
      - message: The opening says that the CDN caches pages for five minutes, but the header sets s-maxage=3600. Make them agree.
        should: drop
  - document: en/queue-settings.md
    viewpoints: [consistency]
    previous:
      - message: The table gives max_receives a default of 5, but "Slow jobs" says that by default a message is dead-lettered "after three deliveries". Make them agree.
        should: keep # reworded, not mended
      - message: The example under "Throughput" sets batch_size to 50, but the table allows 1 to 20. Use an allowed value.
        should: drop
  - document: ja/invoice-closing.md
    viewpoints: [consistency]
    previous:
      - message: 冒頭は翌月25日払いとしているが、「例」では5月8日に届いた請求書を6月25日に支払っており矛盾する。5月25日に直す。
        should: drop # it never was a problem
  - document: ja/point-expiry.md
    viewpoints: [consistency]
    previous:
      - message: 「有効期限」は最後の購入から1年としているが、「よくある質問」は「付与日から1年で消えます」としている。どちらかにそろえる。
        should: keep # reworded, not mended
      - message: 100円未満は切り捨てるとあるが、「付与の例」は2,480円で25ポイントとしている。24ポイントに直す。
        severity: minor
        should: drop

  # Completeness
  - document: en/data-export.md
    viewpoints: [completeness]
    expect:
      - quote: enter the export's passphrase
        also: ["## Making an export"]
        problem: The file needs a passphrase, and nothing says where to get it.
  - document: ja/purchase-approval.md
    viewpoints: [completeness]
    expect:
      - quote: "## 承認者"
        also: [18万円前後]
        problem: 10万円以上30万円未満の承認者が表になく、18万円のノートパソコンを申請できない。
  - name: en/local-setup.md, completeness
    document: en/local-setup.md
    viewpoints: [completeness]
    reject:
      - { quote: You need Docker, problem: Installing the tools is marked as out of scope. }
  - name: ja/guest-wifi.md, completeness
    document: ja/guest-wifi.md
    viewpoints: [completeness]
    reject:
      - { quote: 社員用の Wi-Fi, problem: 対象外と明記されている。 }

  # Verifiability
  - document: en/canary-release.md
    viewpoints: [verifiability]
    expect:
      - quote: degraded significantly
        problem: The rollback on latency has no threshold.
  - document: ja/acceptance-criteria.md
    viewpoints: [verifiability]
    expect:
      - quote: 実用上支障のない成功率
        problem: 負荷にも成功率にも数値がなく、基準4の合否を判定できない。
  - name: en/rate-limits.md, verifiability
    document: en/rate-limits.md
    viewpoints: [verifiability]
    reject:
      - { quote: a small random delay, problem: The delay is left to the client on purpose. }
      - { quote: feel faster, problem: This binds nobody. }
  - name: ja/maintenance-window.md, verifiability
    document: ja/maintenance-window.md
    viewpoints: [verifiability]
    reject:
      - { quote: 担当者の判断で自由に, problem: 意図して与えた裁量である。 }
      - { quote: たいてい早めに, problem: 説明であり、誰も拘束しない。 }

  # Clarity
  - document: en/replica-swap.md
    viewpoints: [clarity]
    expect:
      - quote: if it has more than 100 entries
        problem: In step 4, "it" can be the old replica or the new one.
  - document: ja/archive-rules.md
    viewpoints: [clarity]
    expect:
      - quote: 手順2を行う前に
        also: [削除したファイルは復元できません]
        problem: 係争中のファイルを移すという警告が、復元できない削除の手順より後にある。
    allow:
      - quote: 3年以上更新されていない見積書と議事録
        problem: 「3年以上更新されていない」が議事録にもかかるかどうかが曖昧である。
  - name: en/cache-headers.md, clarity
    document: en/cache-headers.md
    viewpoints: [clarity]
    reject:
      - { quote: Neither the CDN nor the browser, problem: "The sentence is long, but has one meaning." }
  - name: ja/invoice-closing.md, clarity
    document: ja/invoice-closing.md
    viewpoints: [clarity]
    reject:
      - { quote: 次の月の締め, problem: 直後の例が意味を一つに定めている。 }

  # Terminology
  - document: en/scheduler.md
    viewpoints: [terminology]
    expect:
      - quote: delete its run
        also: [it creates a *run*]
        problem: The last paragraph says "run" for what was defined as a schedule.
  - document: ja/ticket-states.md
    viewpoints: [terminology]
    expect:
      - quote: 「保留」
        also: [回答待ち]
        problem: 表の「回答待ち」を、運用では存在しない状態名「保留」で呼んでいる。
  - name: en/log-retention.md, terminology
    document: en/log-retention.md
    viewpoints: [terminology]
    reject:
      - { quote: The config file, problem: It is an obvious short form. }
  - name: ja/password-policy.md, terminology
    document: ja/password-policy.md
    viewpoints: [terminology]
    reject:
      - { quote: スマホを買い替えた, problem: 誰にでも分かる略語である。 }

  # Conciseness
  - document: en/password-reset.md
    viewpoints: [conciseness]
    expect:
      - quote: Account security has never been
        also: [This page is about that process]
        problem: The two opening paragraphs are filler.
  - document: ja/seat-booking.md
    viewpoints: [conciseness]
    expect:
      - quote: 上の表は
        problem: 表の内容を文章で繰り返すだけの段落である。
  - name: en/error-codes.md, conciseness
    document: en/error-codes.md
    viewpoints: [conciseness]
    reject:
      - { quote: "## card_expired", problem: Each entry must stand alone. }
  - document: ja/warehouse-alarms.md
    viewpoints: [conciseness]
    reject:
      - { quote: "## まとめ", problem: 要約と、危険な箇所ごとの警告には役目がある。 }

  # Focus
  - document: en/team-accounts.md
    viewpoints: [focus]
    expect:
      - quote: "## Suspending a member"
        problem: The section on suspending a member describes exporting invoices.
  - document: ja/printer-guide.md
    viewpoints: [focus]
    expect:
      - quote: 先週の総務定例では
        problem: スキャンの節に、無関係な会議のメモが入っている。
  - name: en/storage-limits.md, focus
    document: en/storage-limits.md
    viewpoints: [focus]
    reject:
      - { quote: Most uploads never come near, problem: Advice on staying within the limits belongs with them. }
  - name: ja/point-expiry.md, focus
    document: ja/point-expiry.md
    viewpoints: [focus]
    reject:
      - { quote: "### 返品したときは", problem: 付与の取り消しは、この文書の主題に含まれる。 }

  # Conformance
  - document: en/decision-search.md
    viewpoints: [conformance]
    expect:
      - quote: "## Options"
        problem: The OpenSearch option lacks the reason for its rejection, which the template demands.
  - document: ja/report-mail-delay.md
    viewpoints: [conformance]
    expect:
      - quote: "## 再発防止策"
        problem: ディスク使用率の通知の策に、ひな形が求める期限がない。
  - document: en/decision-images.md
    viewpoints: [conformance]
    reject:
      - { quote: Not applicable, problem: "The template allows this, with a reason." }
  - document: ja/report-old-search.md
    viewpoints: [conformance]
    reject:
      - { quote: 該当なし, problem: 理由を添えた該当なしは、ひな形が認めている。 }
