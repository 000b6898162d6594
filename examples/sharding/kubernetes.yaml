# A search in 8 shards, as an Indexed Job, and a Job that merges their reports.
#
# Put in your own image, which needs pepcheck and a shell, and your own claim, which
# must be ReadWriteMany and hold big.pep.
#
#   kubectl apply -f kubernetes.yaml
#   kubectl wait --for=condition=complete --timeout=2h job/pepcheck-shards
#   kubectl patch job pepcheck-merge -p '{"spec": {"suspend": false}}'
#   kubectl logs --follow job/pepcheck-merge
apiVersion: batch/v1
kind: Job
metadata:
  name: pepcheck-shards
spec:
  completionMode: Indexed
  completions: 8 # as in --shard below
  parallelism: 8
  backoffLimit: 16
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: registry.example.com/pepcheck
          workingDir: /data
          # A bug (1) and no verdict (3) are results. A pod that is killed is run again.
          command:
            - sh
            - -c
            - |
              mkdir -p reports
              pepcheck explore big.pep --shard auto/8 --time 1h --format json --out reports/schedules \
                > "reports/$JOB_COMPLETION_INDEX.json"
              case $? in 1 | 3) exit 0 ;; *) exit 1 ;; esac
          resources:
            limits: {cpu: "1", memory: 4Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: pepcheck}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: pepcheck-merge
spec:
  suspend: true
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: merge
          image: registry.example.com/pepcheck
          workingDir: /data
          command: [sh, -c, "pepcheck merge reports/*.json --html report.html"]
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: pepcheck}
