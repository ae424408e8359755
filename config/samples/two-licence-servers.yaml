# Each pod takes a seat in Paris if there is one, or else in Austin, and is told which server to call.
# The pools grant once they have reports:
#   lmutil lmstat -a -c 27000@paris.example.com:27000@austin.example.com | kubectl seats report -
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  name: calibre-paris
spec:
  seats: 2
  server:
    feature: calibredrc
    address: 27000@paris.example.com
---
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  name: calibre-austin
spec:
  seats: 4
  server:
    feature: calibredrc
    address: 27000@austin.example.com
---
apiVersion: v1
kind: Namespace
metadata:
  name: signoff
---
apiVersion: batch/v1
kind: Job
metadata:
  name: drc
  namespace: signoff
spec:
  completions: 6
  parallelism: 6
  template:
    metadata:
      labels:
        pool.seatgate.dev/calibre-paris: "1"
      annotations:
        seatgate.dev/or: calibre-austin=1
    spec:
      restartPolicy: Never
      containers:
      - name: drc
        image: busybox:1.37
        command: [sh, -c, "echo checking out from $LM_LICENSE_FILE; sleep 60"]
        env:
        - name: LM_LICENSE_FILE
          valueFrom:
            fieldRef: {fieldPath: "metadata.annotations['seatgate.dev/server']"}
