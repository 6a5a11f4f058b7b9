site_name: codelength
strict: true
theme: readthedocs
nav:
  - index.md
  - tasks.md
  - The questions: [ranking.md, prediction.md, changes.md, monitoring.md, comparing.md, regression.md]
  - Real data: [reliability.md, rates.md, lifetimes.md, mixtures.md, rounding.md, checking.md, intervals.md, files.md, scale.md]
  - Theory: [method.md, flexible.md, families.md, codes.md, theory.md, own-family.md]
  - Reference: [api.md, validation.md, speed.md, comparison.md, architecture.md]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            inherited_members: true
            show_root_heading: true
            show_source: false
