# The control plane of the tests, the demo and dev-up comes from $KUBEBUILDER_ASSETS if that is set,
# else from conda-forge if micromamba is on PATH, else from source. SEATGATE_KUBERNETES=source skips
# conda-forge. It is kept in the user's cache directory, under seatgate/.

.DEFAULT_GOAL := help

TOOL := go tool -modfile=hack/tools/go.mod
LINT := go tool -modfile=hack/lint/go.mod golangci-lint

# Tests run the manager as a process, whose source go's test cache does not see: hence -count=1.
TEST := go test -count=1 -timeout=40m $(if $(filter 1,$(RACE)),-race)

.PHONY: help
help: ## List these targets.
	@awk -F ':.*## ' '/^[a-z][a-z0-9-]*:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

.PHONY: demo
demo: ## Run 200 Jobs on a pool of 25 seats, on a local control plane.
	@go build -o bin/demo ./hack/demo
	@exec bin/demo

.PHONY: dev-up
dev-up: ## Start a local control plane with the operator, and leave it running.
	@go build -o bin/dev ./hack/dev
	@exec bin/dev up

.PHONY: dev-down
dev-down: ## Stop it, and remove its data.
	@go build -o bin/dev ./hack/dev
	@exec bin/dev down

.PHONY: build
build: ## Build bin/manager and bin/kubectl-seats.
	go build -o bin/ ./cmd/manager ./cmd/kubectl-seats

.PHONY: test
test: control-plane ## Run the tests, on a real kube-apiserver. RACE=1 adds the race detector.
	$(TEST) ./...

.PHONY: test-install
test-install: control-plane ## Run the tests that need other programs, such as Helm and Prometheus.
	$(TEST) -tags=install $$(go list -tags=install -f '{{.Dir}}' ./... | while read -r dir; do \
		grep -qs '^//go:build install' "$$dir"/*_test.go && echo "$$dir"; done)

# A first build comes before the tests, where its progress shows and no test's deadline runs.
.PHONY: control-plane
control-plane:
	@go run ./hack/dev fetch

.PHONY: lint
lint: ## Run golangci-lint on all code.
	$(LINT) run --allow-serial-runners ./...

.PHONY: bench
bench: ## Measure Seatgate beside its peers. BENCH_FLAGS=-h lists the choices.
	@go build -o bin/bench ./hack/bench
	@exec bin/bench $(BENCH_FLAGS)

# A file in hack/ adds a generator of its own with "generate: its-target".
.PHONY: generate generate-api
generate: generate-api ## Regenerate deepcopy code, CRDs, RBAC, the webhook and all that follows from them.
generate-api:
	$(TOOL) controller-gen object crd paths=./api/... output:crd:artifacts:config=config/crd/bases
	$(TOOL) controller-gen rbac:roleName=seatgate-manager webhook paths=./internal/... \
		output:rbac:artifacts:config=config/rbac output:webhook:artifacts:config=config/webhook

include $(wildcard hack/*.mk)
