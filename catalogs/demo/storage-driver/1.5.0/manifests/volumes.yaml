apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: volumes.storage-driver.example.com
spec:
  group: storage-driver.example.com
  names: {kind: Volume, plural: volumes}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              colour:
                type: string
                enum: [red, green]
              size:
                type: integer
