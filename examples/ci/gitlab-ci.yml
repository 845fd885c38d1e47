# Add to .gitlab-ci.yml, and fill in each REPLACE.
# It expects features/, anek.config.yaml and anek.lock (if you use a model) in the repository.
# For judged steps and users with a goal, set ANTHROPIC_API_KEY as a masked CI/CD variable.

.anek:
  stage: test
  image: python:3.13
  variables:
    # A git URL with a tag or commit, or a path such as ./vendor/anek.
    # Never the bare name: the package called anek on PyPI is another project.
    ANEK_SOURCE: git+https://git.example.com/REPLACE/anek.git@REPLACE
    AGENT_URL: https://REPLACE.example.com/chat
  before_script:
    - pip install "$ANEK_SOURCE"

anek-trials:
  extends: .anek
  parallel: 3
  script:
    # With no model there is no anek.lock: put --offline in place of --frozen.
    # The rule voices say the same in every run.
    - >-
      anek run --agent "$AGENT_URL" --frozen
      --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --results-dir shards --run-id "shard-$CI_NODE_INDEX"
  # The merged run gives the verdict, so failures and errors go on to it. Wrong input stops here.
  allow_failure:
    exit_codes: [1, 3]
  artifacts:
    when: always
    paths: [shards]
    expire_in: 1 week

anek-report:
  extends: .anek
  needs: [anek-trials]
  script:
    - anek report shards --junit junit.xml --html report.html --markdown summary.md
  artifacts:
    when: always
    paths: [report.html, summary.md, anek-results]
    reports:
      junit: junit.xml
