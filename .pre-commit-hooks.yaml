- id: grade-check
  name: grade check
  description: Each staged document has a current, passing grade. Calls no model and changes no document.
  entry: grade check --skip-unlisted
  language: python
  files: (?i)\.(md|markdown|mdx)$
  require_serial: true

- id: grade-built-in
  name: grade (built-in checks)
  description: No built-in check has a major finding in a staged document, graded or not.
  entry: grade check --skip-unlisted --viewpoint checks
  language: python
  files: (?i)\.(md|markdown|mdx)$
  require_serial: true
