apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: widgets.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Widget, plural: widgets }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [size, enabled]
              properties:
                size: { type: integer, minimum: 1, maximum: 100 }
                ratio: { type: number, minimum: 0, exclusiveMinimum: true }
                colour: { type: string, enum: [red, green] }
                port: { x-kubernetes-int-or-string: true }
                interval: { type: string, pattern: "^([0-9]+(s|m|h))+$", maxLength: 10 }
                enabled: { type: boolean, default: true }
                labels: { type: object, additionalProperties: { type: string } }
                extra: { type: object, x-kubernetes-preserve-unknown-fields: true }
                tags: { type: array, maxItems: 2, x-kubernetes-list-type: set, items: { type: string, minLength: 1 } }
                parts:
                  type: array
                  minItems: 1
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties: { name: { type: string }, mode: { type: string, nullable: true } }
