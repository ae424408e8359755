apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- first-job.yaml
- solver-with-hpc-tokens.yaml
- team-allowance.yaml
- deployment-on-a-claim.yaml
- nightly-regression.yaml
- mpi-from-a-cronjob.yaml
- render-workers.yaml
- two-licence-servers.yaml
