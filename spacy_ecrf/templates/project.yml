title: "A slot filler trained on your own data"
description: >
  Set `data` below, then run `python -m spacy project run all`. The first run drafts schema.yml.
  Describe each slot there in a few plain words and run it again: your records are kept.

vars:
  # A Rasa project, a CSV, or anything else that `python -m spacy_ecrf convert` reads.
  # A relative path starts from this folder.
  data: "data.csv"
  lang: "en"
  # bilstm.cfg trains from scratch, and needs no download.
  config: "finetune.cfg"
  # The wheel installs the pipeline LANG_NAME.
  name: "slots"
  version: "0.1.0"

directories: ["corpus", "training", "metrics", "packages"]

workflows:
  all: ["convert", "check", "train", "evaluate", "package"]

commands:
  - name: "convert"
    help: "Split your data into a training and a dev set, and add new labels to schema.yml"
    script:
      - >-
        python convert_data.py "${vars.data}" corpus/train.spacy --dev corpus/dev.spacy
        --lang ${vars.lang}

  - name: "check"
    help: "Find what is wrong with the data or the schema"
    script:
      - >-
        python -m spacy_ecrf check corpus/train.spacy --dev corpus/dev.spacy --schema schema.yml
        --lang ${vars.lang}
    deps: ["corpus/train.spacy", "corpus/dev.spacy", "schema.yml"]

  - name: "train"
    help: "Train the pipeline"
    script:
      - >-
        python -m spacy train "${vars.config}" --output training --nlp.lang ${vars.lang}
        --paths.train corpus/train.spacy --paths.dev corpus/dev.spacy --paths.schema schema.yml
    deps: ["corpus/train.spacy", "corpus/dev.spacy", "schema.yml", "${vars.config}"]
    outputs: ["training/model-best"]

  - name: "evaluate"
    help: "Score the dev set, and draw its errors in metrics/report.html"
    script:
      - >-
        python -m spacy_ecrf evaluate corpus/dev.spacy --pipeline training/model-best
        --train corpus/train.spacy --json metrics/scores.json --report metrics/report.html
    deps: ["corpus/train.spacy", "corpus/dev.spacy", "training/model-best"]
    outputs: ["metrics/scores.json", "metrics/report.html"]

  - name: "package"
    help: "Build an installable wheel under packages/"
    script:
      - >-
        python -m spacy package training/model-best packages --build wheel --force
        --name ${vars.name} --version ${vars.version}
    deps: ["training/model-best"]
    outputs: ["packages/${vars.lang}_${vars.name}-${vars.version}/dist"]
