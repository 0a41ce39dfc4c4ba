# This repository grades its sample documents.
paths: [samples]
exclude:
  - samples/suite/ # the cases of `grade eval`
  - tests/
