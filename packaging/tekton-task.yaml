apiVersion: tekton.dev/v1
kind: Task
metadata:
  name: olmscan
spec:
  description: >-
    Checks operator bundles and catalogs. It writes olmscan-results.json, in the shape of the static tests of
    operator-pipelines, and olmscan-comment.md into the workspace.
  params:
    - name: image
      description: An image built from olmscan's Containerfile.
      type: string
    - name: arguments
      description: Targets and flags for `olmscan check`, such as ["--since", "origin/main"].
      type: array
      default: ["."]
  workspaces:
    - name: source
      description: The checked-out repository.
  steps:
    - name: check
      image: $(params.image)
      workingDir: $(workspaces.source.path)
      env:
        # Another task's user has made the checkout.
        - { name: GIT_CONFIG_COUNT, value: "1" }
        - { name: GIT_CONFIG_KEY_0, value: safe.directory }
        - { name: GIT_CONFIG_VALUE_0, value: $(workspaces.source.path) }
      command: [olmscan, check]
      args:
        - --format=text
        - --format=operator-pipelines=olmscan-results.json
        - --format=markdown=olmscan-comment.md
        - $(params.arguments[*])
