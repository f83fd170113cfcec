title: "Support tickets, from label names to an audited package"
description: >-
  Reviews the labels, trains on the tickets, asks an oracle about the most useful ones, audits the
  result on a random sample of the others, and packages it. Set the vars to use your own files.

vars:
  corpus: "tickets.csv"
  labels: "labels.yml"
  oracle: "python:colleague.py:ask"
  questions: 100
  audit_questions: 60
  name: "tickets"
  version: "0.1.0"
  build: "sdist"

directories: ["training", "metrics", "packages"]

workflows:
  all: [labels, train, audit, package]

commands:
  - name: labels
    help: "Show what each label means to the model, and whether one is missing"
    script:
      - "python -m spacy dataless labels '${vars.corpus}' --labels '${vars.labels}'"
    no_skip: true

  - name: train
    help: "Train on the texts, and ask the oracle about the most useful ones"
    script:
      - >-
        python -m spacy dataless train '${vars.corpus}' training/model --labels '${vars.labels}'
        --oracle '${vars.oracle}' --budget ${vars.questions}
        --answers '${vars.corpus}.answers.jsonl'
    outputs: ["training/model/dataless_nb/dataless.json"]
    no_skip: true  # It takes seconds, and asks nothing twice.

  - name: audit
    help: "Ask the oracle about a random sample, and write the report"
    script:
      - >-
        python -m spacy dataless audit '${vars.corpus}' --model training/model
        --oracle '${vars.oracle}' --budget ${vars.audit_questions}
        --answers '${vars.corpus}.answers.jsonl'
      - >-
        python -m spacy dataless report '${vars.corpus}' --model training/model
        --audit '${vars.corpus}.answers.jsonl' --output metrics/report.html
    deps: ["training/model/dataless_nb/dataless.json"]
    outputs: ["metrics/report.html"]

  - name: package
    help: "Make an installable package, which holds none of the texts"
    script:
      - >-
        python -m spacy package training/model packages --name ${vars.name}
        --version ${vars.version} --build ${vars.build} --force
    deps: ["training/model/dataless_nb/dataless.json"]
    outputs_no_cache: ["packages/en_${vars.name}-${vars.version}"]
