site_name: codelength
strict: true
theme: readthedocs
nav:
  - Start:
      - Overview: index.md
      - start.md
      - alerting.md
      - latency.md
      - glossary.md
  - Questions:
      - ranking.md
      - prediction.md
      - changes.md
      - monitoring.md
      - comparing.md
      - regression.md
      - reliability.md
  - Reference:
      - Your data: [files.md, lifetimes.md, groups.md, rounding.md, events.md, rates.md, scale.md]
      - Each question:
          - ranking-reference.md
          - prediction-reference.md
          - changes-reference.md
          - monitoring-reference.md
          - comparing-reference.md
          - regression-reference.md
          - reliability-reference.md
      - Results: [intervals.md, checking.md, output.md]
      - Models: [families.md, mixtures.md, toolkit.md, own-family.md]
      - Theory: [method.md, flexible.md, codes.md, theory.md]
      - api.md
      - architecture.md
  - Validation:
      - Overview: validation.md
      - validation-prediction.md
      - validation-intervals.md
      - validation-fit.md
      - validation-changes.md
      - validation-monitoring.md
      - validation-groups.md
      - validation-numerics.md
      - speed.md
      - comparison.md
validation:
  anchors: warn
  omitted_files: warn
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
