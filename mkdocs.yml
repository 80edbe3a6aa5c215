site_name: narrkit
site_description: Answer questions about stories, and write stories by asking questions.
strict: true
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - index.md
  - tutorial.md
  - Guides:
      - guides/better-model.md
      - guides/asking.md
      - guides/books.md
      - guides/quizzes.md
      - guides/browser.md
      - guides/data.md
      - guides/readers.md
      - guides/metrics.md
      - guides/comparing.md
      - guides/report.md
      - guides/sweeps.md
      - guides/training.md
      - guides/models.md
      - guides/stories.md
      - guides/studies.md
      - guides/python.md
      - guides/plugins.md
  - The papers:
      - papers/parrot.md
      - papers/edgar.md
  - results.md
  - Reference:
      - reference/commands.md
      - reference/flags.md
      - reference/configuration.md
      - reference/settings.md
      - reference/api.md
      - reference/formats.md
  - credits.md
