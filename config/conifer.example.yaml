# Conifer's config. Copy it to conifer.yaml in the home (~/.conifer), or pass it to `conifer serve --config`.
# Every key is optional. The values set here are the defaults; a key that is commented out has none.

# The TCP address. Callers there always need a token. Port 0 picks one.
listen: 127.0.0.1:7420
# Where people reach the daemon, behind a reverse proxy. Links and CDP addresses use it.
# public_url: https://conifer.example.com
# Other origins whose pages may call the API or embed <conifer-desktop>.
allowed_origins: []

# debug, info, warn or error
log_level: info
# A Computer stops after this long without work, unless it was created with its own. 0 for never.
idle_timeout_seconds: 0
# The key that encrypts vaults and passkeys, which must lie outside the home. It is made when first needed.
# By default ~/.config/conifer/vault.key, or /etc/conifer/vault.key for the service.
# vault_key_file: /etc/conifer/vault.key

# What makes the sandboxes: bubblewrap or docker. See docs/runtimes.md.
runtime: bubblewrap

bubblewrap:
  # The browser's executable, where it is in none of the usual places.
  # chromium: /opt/google/chrome/chrome

docker:
  # By default that of DOCKER_HOST, or else Docker's, or else Podman's.
  # socket: /var/run/docker.sock
  # An image of your own, built on Conifer's.
  # image: my-conifer:latest
  # What Conifer's image is built on.
  # base_image: debian:bookworm-slim

# `conifer doctor` says which of these the host enforces. Threads count as processes.
resources:
  # Each Computer's X and Chromium together.
  desktop:
    # memory_mb: 4096
    # cpus: 2
    processes: 16384
  # Each shell. Without memory_mb it gets half the host's.
  shell:
    # memory_mb: 2048
    # cpus: 1
    processes: 2048

network:
  # open: all but the host's own addresses, link-local ones and other Computers.
  # public: private ranges are closed too. none: no way out.
  access: open
  # Ports of the host that Computers reach as host.internal.
  host_ports: []

# The network of single Computers, by name, in place of the above.
computers:
  # banking:
  #   network:
  #     access: public

desktop:
  # The size of each session's window.
  width: 1280
  height: 800
  # How many sessions of a Computer can have a window at once: at most 32.
  windows: 32
  # Control returns to automation after a person has done nothing for this long.
  control_idle_seconds: 900

browser:
  # What sites are asked for, best first.
  languages: [en-US, en]
  # UTC by default.
  # time_zone: Europe/Berlin
  # The HTTP cache, which is held in memory.
  cache_mb: 64
  # WebGL, drawn by the CPU. Chromium deems that less safe against hostile pages.
  webgl: false
  # proxy: http://host.internal:3128

artifacts:
  # 0 keeps an artifact until it or its Computer is deleted.
  retention_days: 0

runs:
  # How long the records of ended runs and batches are kept. 0 for as long as their Computer.
  retention_days: 30
  # Each Computer's traces. Beyond it the oldest go, and their records stay.
  trace_mb: 512
  # Whether a trace has a picture of each step.
  pictures: true
  # Folders of this host from which batches may read rows and files, such as [/srv/inbox]. Every Computer can.
  folders: []

# With no provider here, ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY in the daemon's environment chooses one.
# See docs/agent.md.
agent:
  # anthropic, openai or openai-compatible
  # provider: openai-compatible
  # model: qwen3:32b
  # base_url: http://127.0.0.1:11434/v1
  # api_key: …
  context_tokens: 128000
  # max_output_tokens: 16384
  # Model calls in one turn.
  max_steps: 200
  # Whether the model takes images.
  vision: true
  # Whether the event feed carries a picture of the page after each change.
  frames: true
  # Added to every session's prompt.
  # instructions: Answer in French.
  # US dollars for a million tokens, to report cost.
  # prices: { input: 3, output: 15, cache_read: 0.3, cache_write: 3.75 }

# See docs/limits.md. An "mb" is 1,048,576 bytes.
limits:
  json_body_mb: 8
  file_mb: 16384
  artifact_mb: 100
  command_output_mb: 4
  cdp_message_mb: 256
  sessions: 256
  connections: 2048
  event_history: 10000
  turn_history: 1000
  min_free_memory_mb: 256
  min_free_disk_mb: 256
