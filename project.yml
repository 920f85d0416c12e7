title: spacy_ecrf
description: Reproduce the shipped weights and every figure in the docs.

vars:
  # A folder that holds the corpora, to use instead of the upstream repositories.
  mirror: ""
  # The model to measure: a shipped name, or a folder such as training/shipped/default.
  model: default
  sources:
    sgd:
      repo: https://github.com/google-research-datasets/dstc8-schema-guided-dialogue
      commit: e852981ae34990f4358979625854259302feaa78
      paths: [/train, /dev, /test, /sgd_x/data]
      file: train/schema.json
      sha256: 97b6c21673aa7e5c2d1ceef52aa35170c565223cdcbf33bb24c69739bda04a82
    topv2:
      repo: https://github.com/BMPixel/UniSLU_Dataset
      commit: cbe32df4d33e84ebedf1bba9e9badaff7ce28838
      paths: [/raw_datasets/TOPv2]
      file: raw_datasets/TOPv2/event_train.tsv
      sha256: 8c81d6680e7b72ca43be52702654839400678025ac1e6df9f352cb348180bdd8
    multidogo:
      repo: https://github.com/awslabs/multi-domain-goal-oriented-dialogues-dataset
      commit: baa30639c4b271f394b81443c842193407cdf26d
      paths: [/data/paper_splits]
      file: data/paper_splits/splits_annotated_at_turn_level/media/train.tsv
      sha256: 93336acb2840fa09dc0ebaebc168a526d1c665330c9b4e80087aa7c200fdd104
    hwu64:
      repo: https://github.com/xliuhw/NLU-Evaluation-Data
      commit: f6071b496b17d71e6eb43f543af0707f4ff30557
      paths: [/CrossValidation/autoGeneFromRealAnno/*/CrossValidation/KFold_1]
      file: CrossValidation/autoGeneFromRealAnno/autoGene_2018_03_22-13_01_25_169/CrossValidation/KFold_1/trainset/alarm_set.csv
      sha256: f112bb5d3f8eeec771489b5c5a8b757c80e7beead5627dda3c38d17b1b05899f
    nlupp:
      repo: https://github.com/PolyAI-LDN/task-specific-datasets
      commit: 57ec275d8078af65b7731c2a98be812d844a6d6b
      paths: [/nlupp/data]
      file: nlupp/data/ontology.json
      sha256: 58736607898d17f73e8afa4fa41ca455670756398f3fc91751c31b62327e38c5
    wnut17:
      repo: https://github.com/leondz/emerging_entities_17
      commit: e52a2d2a71ac1a051ca2d532eef28653c5c02603
      paths: [/wnut17train.conll]
      file: wnut17train.conll
      sha256: 731820e13f71af324c6b55a1575ec2ce59fbaa2a0806f8f0400b98d56cd6a7a5
    snips:
      repo: https://github.com/sonos/nlu-benchmark
      commit: b86ac7f1577868c42158d0dec77db50956046696
      paths: [/2017-06-custom-intent-engines]
      file: 2017-06-custom-intent-engines/RateBook/validate_RateBook.json
      sha256: c1f8b4114da0bb5e8afd78a8062766e18b2eabb0e717539598db01b09d04619b
    snips_goo:
      repo: https://github.com/czhang99/Capsule-NLU
      commit: daab0c8e51c88cbd5629236725475dec6354b420
      paths: [/data/snips]
      file: data/snips/test/seq.out
      sha256: 58c07c9097d5e1f78889765c2a535a160f6455b90b3142055c8051847afcca47
    atis:
      repo: https://github.com/czhang99/Capsule-NLU
      commit: daab0c8e51c88cbd5629236725475dec6354b420
      paths: [/data/atis]
      file: data/atis/test/seq.out
      sha256: a4690d6bceadc06876d1ff99bc401744aa981cb321e598ae12a3859d7be53254
    sim:
      repo: https://github.com/google-research-datasets/simulated-dialogue
      commit: 9c5752ffa60d00c58efe52ce2ec6a29f2c2bb47b
      paths: [/sim-M, /sim-R]
      file: sim-M/test.json
      sha256: ec663a1f94b005d4f0a83fd7b83b242785b976bf9613a3eea2b6e10ac1a6b894
    restaurant8k:
      repo: https://github.com/PolyAI-LDN/task-specific-datasets
      commit: 57ec275d8078af65b7731c2a98be812d844a6d6b
      paths: [/span_extraction/restaurant8k]
      file: span_extraction/restaurant8k/test.json
      sha256: 31dbbb2fa36319f9f1f2c3ed441619ebf6e081f82aefd484b98caf86cd826ab0
    xsid:
      repo: https://github.com/mainlp/xsid
      commit: 761d926c3f2e9f6bea13192d2f39cec1d04d9777
      paths: [/data/xSID-0.7]
      file: data/xSID-0.7/en.test.conll
      sha256: 4d1590a0d9f63172c477a33046dd1821414990a44c6ff4de698a1c3b7dd3ac88
    rasa_financial:
      repo: https://github.com/RasaHQ/financial-demo
      commit: 7627cebef1571d55855b886cf4ac20459af9566c
      paths: [/domain.yml, /data]
      file: domain.yml
      sha256: 3c0eb5f14c032edd416c3068b440c58e58a97eb40e1526932ffd07413baa08f8
    rasa_helpdesk:
      repo: https://github.com/RasaHQ/helpdesk-assistant
      commit: 2e9f2258c6648488bd02af86ea2803de5a9fde04
      paths: [/domain.yml, /data]
      file: domain.yml
      sha256: 8ac35b421a55d6d06fdb8e85225332356ec545143e2291d4eb4fdd2c413f8bb3
    hetionet/indications:
      repo: https://github.com/dhimmel/indications
      commit: 11d535ba0884ee56c3cd5756fdfb4985f313bd80
      paths: [/catalog]
      file: catalog/indications.tsv
      sha256: bc956b0092fab88975a07932b89382a0ed593d3d21df23395440cfd9a067a917
    hetionet/drugcentral:
      repo: https://github.com/dhimmel/drugcentral
      commit: 0e085ddb6aa42be367c85eba424edea716bebd94
      paths: [/rephetio]
      file: rephetio/drug-to-class.tsv
      sha256: 9b6fb462b7c5db1265063e33403b987fa5196f06d402262cb9f8d96508791774
    hetionet/medline:
      repo: https://github.com/dhimmel/medline
      commit: 0c9e2905ccf8aae00af5217255826fe46cba3d30
      paths: [/data/disease-disease-cooccurrence.tsv]
      file: data/disease-disease-cooccurrence.tsv
      sha256: b34fc5fbf23c8a2fea9570d2d2a18b2872e059bbb09cc46f9029556a7623e474
    medquad:
      repo: https://github.com/abachaa/MedQuAD
      commit: 577bd37b96c02d1833b2c9eed2de9f96964e96cb
      paths: ["/*_QA*"]
      file: 2_GARD_QA/0000004.xml
      sha256: 1da32aeb044aabf8be0320118e481a490c7ec6cd5aafaf5fc10b8f9c89f7489d
    liveqa:
      repo: https://github.com/abachaa/LiveQA_MedicalTask_TREC2017
      commit: 3f5a42ccbaa0b8ff1c665a6dc23785740ab0f09f
      paths: [/TestDataset]
      file: TestDataset/TREC-2017-LiveQA-Medical-Test.xml
      sha256: be321b6708d1cfffe7117ac36fb98c88ad0b457185b48cc6cec80fbf810e8046

workflows:
  pretrain: [fetch, prepare, pretrain-default, pretrain-accurate, pretrain-multilingual]
  benchmark: [fetch, prepare, set-aside, zero-shot, speed, search, trained]
  paper: [fetch, prepare, paper-tables, paper-rescoring]
  paper-quick: [fetch, paper-quick-tables]
  capsule-nlu: [fetch, capsule-nlu-results]
  structured-intent: [fetch, structured-intent-results]
  pairs: [fetch, pairs-results]

commands:
  - name: fetch
    help: Fetch the public corpora and check them.
    script:
      - python -m spacy_ecrf.corpus.fetch project.yml assets/corpora "--mirror=${vars.mirror}"
    no_skip: true

  - name: prepare
    help: Expand the written corpus, tokenize all corpora, and set validation domains aside.
    script:
      - python -m spacy_ecrf.pretraining.prepare assets/corpora assets corpus/pretrain
    deps: [assets/written, assets/descriptions.yml]
    outputs: [corpus/pretrain/train.json.xz, corpus/pretrain/dev.json.xz]

  - name: pretrain-default
    help: Train the `default` model into training/shipped/default. An interrupted run resumes.
    script:
      - python -m spacy_ecrf.pretraining.train configs/pretrain/default.toml corpus/pretrain training/default
      - python -m spacy_ecrf.pretraining.finish corpus/pretrain training/shipped/default training/default/model
      - python -m spacy_ecrf.pretraining.rehearsal corpus/pretrain training/shipped/rehearsal.json.xz
    deps: [configs/pretrain/default.toml, corpus/pretrain/train.json.xz]
    outputs: [training/shipped/default]

  - name: pretrain-accurate
    help: Train the `accurate` model into training/shipped/accurate. An interrupted run resumes.
    script:
      - python -m spacy_ecrf.pretraining.train configs/pretrain/accurate.toml corpus/pretrain training/accurate
      - python -m spacy_ecrf.pretraining.finish corpus/pretrain training/shipped/accurate training/accurate/model
    deps: [configs/pretrain/accurate.toml, corpus/pretrain/train.json.xz]
    outputs: [training/shipped/accurate]

  - name: pretrain-multilingual
    help: Train the `multilingual` model into training/shipped/multilingual. An interrupted run resumes.
    script:
      - python -m spacy_ecrf.pretraining.train configs/pretrain/multilingual.toml corpus/pretrain training/multilingual
      - python -m spacy_ecrf.pretraining.finish corpus/pretrain training/shipped/multilingual training/multilingual/model
    deps: [configs/pretrain/multilingual.toml, corpus/pretrain/train.json.xz]
    outputs: [training/shipped/multilingual]

  - name: zero-shot
    help: Measure accuracy with no training.
    script:
      - >-
        python -m spacy_ecrf.benchmarks.zero_shot assets/corpora --model "${vars.model}"
        --output metrics/zero_shot.json
    no_skip: true

  - name: set-aside
    help: Measure thresholds and ways to describe slots, on the domains that never train.
    script:
      - >-
        python -m spacy_ecrf.benchmarks.set_aside corpus/pretrain --model "${vars.model}"
        --output metrics/set_aside.json
    no_skip: true

  - name: speed
    help: Measure speed and memory beside the peers. Needs en_core_web_sm and transformers.
    script:
      - >-
        python -m spacy_ecrf.benchmarks.speed assets/corpora --model "${vars.model}"
        --output metrics/speed.json
    no_skip: true

  - name: search
    help: Measure how often pruning and the bounded search are exact.
    script:
      - >-
        python -m spacy_ecrf.benchmarks.search assets/corpora --model "${vars.model}"
        --output metrics/search.json
    no_skip: true

  - name: trained
    help: Measure accuracy after `spacy train`.
    script:
      - >-
        python -m spacy_ecrf.benchmarks.trained assets/corpora --model "${vars.model}"
        --output metrics/trained.json
    no_skip: true

  - name: paper-tables
    help: Train the paper's models on its tasks, and write its tables and figures. Resumes.
    script:
      - python -m spacy_ecrf.benchmarks.paper assets/corpora training/paper
    no_skip: true

  - name: paper-quick-tables
    help: The same for two rows, the paper's three models and one seed.
    script:
      - python -m spacy_ecrf.benchmarks.paper assets/corpora training/paper-quick --quick
    no_skip: true

  - name: paper-rescoring
    help: Measure rescoring by the sequence of slots.
    script:
      - python -m spacy_ecrf.benchmarks.rescoring assets/corpora --output metrics/rescoring.json
    no_skip: true

  - name: capsule-nlu-results
    help: Train Capsule-NLU from scratch, without re-routing, and on the pretrained encoder.
    script:
      - python -m spacy_ecrf.benchmarks.capsule assets/corpora --output metrics/capsule_nlu.json
    no_skip: true

  - name: structured-intent-results
    help: Compare the structured-intent models. Resumes. Needs scikit-learn and en_core_web_sm.
    script:
      - python -m spacy_ecrf.benchmarks.structured assets/corpora --output metrics/structured_intent.json
    no_skip: true

  - name: pairs-results
    help: Measure generated pairs against those set aside.
    script:
      - python -m spacy_ecrf.benchmarks.pairs assets/corpora --output metrics/pairs.json
    no_skip: true
