site_name: Plesio
docs_dir: ..
site_dir: ../../build/site
exclude_docs: /site/
use_directory_urls: false  # So that the site needs no server.
hooks: [checkout.py]

nav:
  - Plesio: index.md
  - start.md
  - building.md
  - Searches:
      - points.md
      - simulation.md
      - shapes.md
      - clusters.md
      - vectors.md
      - ivf-flat.md
      - ivf-pq.md
      - index-files.md
      - distributed.md
  - Interfaces:
      - python.md
      - potentials.md
      - scipy-and-sklearn.md
      - c-and-fortran.md
      - program.md
  - Reference:
      - Headers: reference/index.html
      - Python: python-reference.md
  - Performance:
      - performance.md
      - performance-pairs.md
      - performance-shapes.md
      - performance-clusters.md
      - performance-vectors.md
      - performance-ivf.md
      - performance-sweeps.md
      - performance-cpu.md
      - performance-suite.md
      - profiling.md
  - Project:
      - platforms.md
      - CHANGELOG.md
      - development.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  navigation_depth: 3
extra_css: [style.css]

markdown_extensions:
  - toc: {permalink: true}

plugins:
  - search
  - autorefs  # Named, so that it starts before the hook.
  - mkdocstrings:
      handlers:
        python:
          paths: [../../src/python]
          options:
            allow_inspection: false
            docstring_options: {warnings: false}  # It takes "a, b: ..." for one argument.
            filters: ["!^_", "^__(init|len)__$"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
