site_name: box-keras
site_description: Box embeddings of hierarchies, in Keras
use_directory_urls: false # so that the built pages also open from a folder

theme:
  name: material
  font: false # the site loads nothing from other hosts
  features: [content.code.copy, navigation.footer, navigation.sections, toc.follow]

extra_css: [site.css]
hooks: [scripts/mkdocs_hooks.py]
watch: [README.md, CHANGELOG.md, CONTRIBUTING.md, box_keras]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: ["scripts/mkdocs_hooks.py:PlainDocstrings"]
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_bases: false
            show_source: false
            show_labels: false
            separate_signature: true
            line_length: 88
            merge_init_into_class: true
            inherited_members: true
            members_order: source
            docstring_section_style: list
            docstring_options: { warn_missing_types: false }
            filters: # what Keras calls, and what only the package needs
              - "!^_"
              - "!^(build|call|compute_.*|(get|from)_config|update_st.*|result|reset_state|on_.*)$"
              - "!^(symbolic_call|scorer|put_model_aside|slot|.*_nodes|containment_graph)$"
              - "!^(scale|shares_rows|n_rows|(from_)?stored|weight_shapes|boxes_of|change)$"
              - "!^(start_from|dense_weights|scores|of_each|reading|follow|of_raw_sides)$"
              - "!^(needed_dim|tokens|(input|special)_ids|check_files|prefix_length)$"

nav:
  - Home: README.md
  - quickstart.md
  - concepts.md
  - Tutorials:
      - tutorials/joint.md
      - tutorials/texts.md
      - tutorials/mending.md
  - How to:
      - data.md
      - fitting.md
      - asking.md
      - seeing.md
      - serving.md
      - keras.md
      - labels.md
      - predicting.md
      - paper.md
      - texts.md
      - encoder.md
      - auditing.md
      - reviewing.md
      - growing.md
  - Reference:
      - api.md
      - results.md
      - results/tables.md
      - files.md
      - CHANGELOG.md
      - CONTRIBUTING.md
