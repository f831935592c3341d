name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # Debian has the Chromium and the Firefox that the checks install.
    container: node:24-bookworm
    timeout-minutes: 25
    steps:
      - uses: actions/checkout@v4
      - name: Install Python's venv module, and micromamba, which fetches Ollama and Node 20
        run: |
          apt-get update -qq && apt-get install -y -qq python3-venv procps
          curl -fsSL https://micro.mamba.pm/api/micromamba/linux-64/latest | tar -xj -C /usr/local bin/micromamba
      - run: .ci/run
