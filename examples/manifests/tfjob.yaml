apiVersion: kubeflow.org/v1beta1 # copied from an old tutorial
kind: TFJob
metadata:
  name: mnist
  namespace: shop
spec:
  tfReplicaSpecs:
    Worker:
      replicas: 2
      restartPolicy: OnFailure
      template:
        spec:
          containers:
            - name: tensorflow
              image: example.com/mnist:1.0
