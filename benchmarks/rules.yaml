# Eight one-sentence rules, given word for word to grade and to promptfoo.
agrees: No two statements in the document contradict each other.
complete: The document gives its reader all that they need to do what it is for.
checkable: Each requirement is stated so that two people would agree on whether it was met.
plain: Each sentence can be read in only one way.
terms: Each thing has one name, and each unusual term is explained.
brief: No passage could be deleted without loss to the reader.
on-topic: Each section holds what its heading promises.
ordered: Steps stand in the order in which they are done, each warning before its step.
