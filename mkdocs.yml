site_name: Memwarden
site_description: A gateway that governs what AI agents remember.
site_dir: build/site
strict: true
hooks: [docgen/site.py]
watch: [README.md, spec, examples]

theme:
  name: material
  # Nothing is loaded from another host.
  font: false
  features: [navigation.indexes, content.code.copy]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: teal}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: teal}

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start: index.md
  - Concepts and architecture:
      - concepts.md
      - architecture.md
      - console.md
      - semantic.md
  - policy.md
  - Privacy requests:
      - erasure.md
      - audit.md
  - Backends:
      - adapters.md
      - postgres.md
      - backends.md
      - backends/mem0.md
      - backends/zep.md
      - backends/lancedb.md
      - backends/letta.md
      - backends/cognee.md
      - backends/mgp.md
      - routing.md
      - adopting.md
      - writing-an-adapter.md
  - Integrations:
      - client.md
      - mcp.md
      - proxy.md
      - sidecar.md
      - langgraph.md
      - dialects.md
      - dialects/amp.md
      - dialects/memorywire.md
      - dialects/amp-memory.md
      - dialects/ai-memory.md
      - Examples: examples/README.md
  - Moving:
      - from-mgp-gateway.md
      - moving.md
      - compliance.md
  - Reference:
      - settings.md
      - cli.md
  - Security and limits:
      - security.md
      - limits.md
      - proof.md
      - project/SECURITY.md
  - benchmarks.md
  - Operations:
      - operating.md
      - docker.md
  - Protocol:
      - spec/README.md
      - spec/writing.md
      - spec/lifecycle.md
      - spec/search.md
      - spec/turns.md
      - spec/finding.md
      - spec/tending.md
      - spec/procedures.md
      - spec/graph.md
      - spec/adoption.md
      - spec/transfer.md
      - spec/identity.md
      - spec/policy.md
      - spec/screening.md
      - spec/review.md
      - spec/history.md
      - spec/retention.md
      - spec/erasure.md
      - spec/oversight.md
      - spec/audit.md
  - project/CONTRIBUTING.md
