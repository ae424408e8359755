version: "2"

run:
  build-tags: [install]

linters:
  default: standard
  enable:
  - bidichk
  - bodyclose
  - copyloopvar
  - depguard
  - dupl
  - durationcheck
  - errname
  - errorlint
  - forbidigo
  - funlen
  - gocognit
  - gocritic
  - intrange
  - misspell
  - modernize
  - nilerr
  - nolintlint
  - nosprintfhostport
  - reassign
  - revive
  - unconvert
  - unparam
  - usestdlibvars
  - usetesting
  - wastedassign
  settings:
    depguard:
      rules:
        scheduler:
          files: ["**/internal/scheduler/**"]
          deny:
          - {pkg: seatgate.dev/seatgate/internal/ledger, desc: the scheduler knows nothing of how a decision is stored}
        metrics:
          files: ["**/internal/metrics/**"]
          deny:
          - {pkg: seatgate.dev/seatgate/internal/controller, desc: imports point down}
        pure:
          files: ["**/internal/ledger/**", "**/internal/scheduler/**", "**/internal/timerqueue/**", "!$test"]
          deny:
          - {pkg: k8s.io/client-go, desc: a pure package has no client}
          - {pkg: sigs.k8s.io/controller-runtime, desc: a pure package has no client}
          - {pkg: seatgate.dev/seatgate/internal/kube, desc: a pure package has no client}
          - {pkg: net/http, desc: a pure package does no I/O}
          - {pkg: os$, desc: a pure package does no I/O}
          - {pkg: context, desc: a pure package never waits}
          - {pkg: sync, desc: a pure package has no goroutines}
          - {pkg: golang.org/x/sync, desc: a pure package has no goroutines}
          - {pkg: k8s.io/apimachinery/pkg/util/wait, desc: a pure package has no goroutines}
          - {pkg: k8s.io/utils/clock, desc: a pure package is told the time}
          - {pkg: math/rand, desc: a pure package is deterministic}
          - {pkg: crypto/rand, desc: a pure package is deterministic}
        # The plugin is the SDK's only user, so with both denied no chain of imports leads there.
        server:
          files: ["${base-path}/api/**", "${base-path}/cmd/manager/**", "${base-path}/internal/**", "!${base-path}/internal/cli/**", "!$test"]
          deny:
          - {pkg: seatgate.dev/seatgate/pkg/, desc: the server does not import the SDK}
          - {pkg: seatgate.dev/seatgate/internal/cli, desc: the plugin imports the SDK}
        license:
          files: ["${base-path}/internal/license/**"]
          deny:
          - {pkg: seatgate.dev/seatgate/internal/ledger, desc: a licence reader grants no seats}
          - {pkg: seatgate.dev/seatgate/internal/scheduler, desc: a licence reader grants no seats}
          - {pkg: seatgate.dev/seatgate/internal/controller, desc: a licence reader grants no seats}
        product:
          files: ["${base-path}/api/**", "${base-path}/cmd/**", "${base-path}/internal/**", "${base-path}/pkg/**", "!$test"]
          deny:
          - {pkg: seatgate.dev/seatgate/test/, desc: test code is no part of the product}
          - {pkg: seatgate.dev/seatgate/internal/license/licensetest, desc: test code is no part of the product}
    forbidigo:
      analyze-types: true
      forbid:
      - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTicker|NewTimer)$
        msg: a pure package is told the time
      - pattern: ^v1\.(Now|NowMicro)$
        pkg: ^k8s\.io/apimachinery/pkg/apis/meta/v1$
        msg: a pure package is told the time
    funlen:
      lines: 60
      statements: 40
    gocognit:
      min-complexity: 20
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
    - {linters: [forbidigo], path-except: ^internal/(ledger|scheduler|timerqueue)/}
    # A table of cases is long, and looks like its neighbour.
    - {linters: [dupl, funlen, gocognit, unparam], path: _test\.go$}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [seatgate.dev/seatgate]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
