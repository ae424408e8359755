# A run of four pods needs one solver seat and 32 tokens in all. Each run starts whole, or waits.
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  name: fluent
spec:
  seats: 2
---
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  name: fluent-hpc
spec:
  seats: 48
---
apiVersion: v1
kind: Namespace
metadata:
  name: aero
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: wing
  namespace: aero
spec:
  schedule: "0 */6 * * *"
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 4
      parallelism: 4
      template:
        metadata:
          labels:
            pool.seatgate.dev/fluent: "1"
            pool.seatgate.dev/fluent-hpc: "32"
          annotations:
            # The owner is the Job, so each run is a group of its own.
            seatgate.dev/group-by: owner
        spec:
          restartPolicy: Never
          containers:
          - name: rank
            image: busybox:1.37
            command: [sh, -c, "echo rank $JOB_COMPLETION_INDEX; sleep 60"]
