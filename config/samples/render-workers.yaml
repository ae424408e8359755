# The renderer is licensed by host. Each render node runs one worker, which takes one seat however many
# frames it renders at once. Workstations draw on the same pool with "kubectl seats run arnold".
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  name: arnold
spec:
  seats: 2
  countBy: Machine
---
apiVersion: v1
kind: Namespace
metadata:
  name: render
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: worker
  namespace: render
spec:
  selector:
    matchLabels: {app: render-worker}
  # A rolling update would stall on the workers that wait for a seat.
  updateStrategy: {type: OnDelete}
  template:
    metadata:
      labels:
        app: render-worker
        pool.seatgate.dev/arnold: "1"
    spec:
      # kubectl label node NODE example.com/render=true
      nodeSelector: {example.com/render: "true"}
      tolerations: [{key: example.com/render, operator: Exists}]
      # The licence server then sees the node's name, which stays the same when a worker is replaced.
      hostNetwork: true
      containers:
      - name: worker
        image: busybox:1.37
        command: [sleep, infinity]
