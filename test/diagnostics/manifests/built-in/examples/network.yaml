apiVersion: v1
kind: Service
metadata: { name: shop }
spec:
  type: LoadBalancer
  selector: { app: shop }
  ports:
    - { name: http, port: 80, targetPort: http, appProtocol: http, nodePort: 30080 }
    - { name: admin, port: 81, targetPort: 8081, protocol: TCP }
  externalIPs: [192.0.2.1]
  ipFamilies: [IPv4]
  ipFamilyPolicy: SingleStack
  sessionAffinity: ClientIP
  sessionAffinityConfig: { clientIP: { timeoutSeconds: 60 } }
  externalTrafficPolicy: Local
  internalTrafficPolicy: Local
  loadBalancerSourceRanges: [' 192.0.2.0/24']
  loadBalancerClass: example.com/balancer
  trafficDistribution: PreferClose
refusedWith:
  - metadata.name: 1-shop
  - metadata: { generateName: 1- }
  - spec.ports.1.name: http
  - spec.ports.1.port: 80
  - spec.ports.1.nodePort: 30080
  - spec.externalIPs: [127.0.0.1]
  - spec.clusterIP: None
  - { spec.externalTrafficPolicy: Cluster, spec.healthCheckNodePort: 30081 }
  - spec.healthCheckNodePort: 70000
  - spec.healthCheckNodePort: 30080
  - spec.ipFamilies: [IPv4, IPv6]
  - { spec.clusterIP: 127.1.0.9, spec.ipFamilies: [IPv6] }
  - { spec.clusterIP: 127.1.0.9, spec.clusterIPs: [127.1.0.8] }
  - { spec.clusterIP: 127.1.0.9, spec.clusterIPs: [127.1.0.9, 127.1.0.8] }
  - spec.loadBalancerSourceRanges: null
    metadata.annotations: { service.beta.kubernetes.io/load-balancer-source-ranges: '192.0.2.0/24, 192.0.2.1' }
  - metadata.annotations: { service.kubernetes.io/topology-mode: Auto, service.kubernetes.io/topology-aware-hints: Disabled }
warnedWith:
  - metadata.annotations: { service.kubernetes.io/topology-aware-hints: Auto }
  - spec.externalName: shop.example
  - spec.externalIPs: [192.0.2.01]
  - spec.loadBalancerIP: 192.0.2.01
  - spec.loadBalancerSourceRanges: [192.0.2.1/24]
---
apiVersion: v1
kind: Service
metadata: { name: inner }
spec: { ports: [{ port: 80, targetPort: 0, nodePort: 0 }] }
refusedWith:
  - spec.type: clusterip
  - spec.clusterIP: none
  - { spec.clusterIP: 127.1.0.9, spec.clusterIPs: [127.1.0.9, none] }
  - spec.ipFamilies: [IPv4, IPv4]
  - spec.ports.0.nodePort: 30080
  - spec.externalTrafficPolicy: Local
  - spec.loadBalancerSourceRanges: [192.0.2.0/24]
  - spec.loadBalancerClass: example.com/balancer
  - metadata.annotations: { service.beta.kubernetes.io/load-balancer-source-ranges: 192.0.2.0/24 }
  - spec.allocateLoadBalancerNodePorts: true
  - { spec.type: NodePort, spec.externalTrafficPolicy: Local, spec.healthCheckNodePort: 30081 }
---
apiVersion: v1
kind: Service
metadata: { name: headless }
spec: { clusterIP: None, clusterIPs: [None] }
refusedWith:
  - { spec.clusterIP: 127.1.0.9, spec.clusterIPs: [127.1.0.9, '::2', None], spec.ports: [{ port: 80 }] }
  - spec.clusterIPs: [None, 127.1.0.9]
warnedWith:
  - spec.loadBalancerIP: 192.0.2.1
  - spec.externalIPs: [192.0.2.1]
  - spec.sessionAffinity: ClientIP
---
apiVersion: v1
kind: Service
metadata: { name: alias }
spec: { type: ExternalName, externalName: shop.example. }
refusedWith:
  - spec.clusterIP: None
  - spec.ipFamilies: [IPv4]
  - spec.ipFamilyPolicy: SingleStack
  - spec.externalTrafficPolicy: Local
warnedWith:
  - spec.externalIPs: [192.0.2.1]
---
apiVersion: v1
kind: Endpoints
metadata: { name: shop }
subsets:
  - addresses: [{ ip: 192.0.2.1, hostname: web, nodeName: node-1 }]
    ports: [{ port: 80 }]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: { name: shop }
addressType: IPv4
endpoints: [{ addresses: [192.0.2.1] }]
ports: [{ name: http, port: 80 }, { port: 81 }]
refusedWith:
  - addressType: IPv6
  - { addressType: FQDN, endpoints.0.addresses: [Shop.example] }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: shop }
spec:
  ingressClassName: public
  tls: [{ hosts: ['*.shop.example'], secretName: shop }]
  rules:
    - host: www.shop.example
      http:
        paths:
          - { path: /, pathType: Prefix, backend: { service: { name: shop, port: { number: 80 } } } }
          - { pathType: ImplementationSpecific, backend: { service: { name: shop, port: { name: http } } } }
          - path: /icons
            pathType: Exact
            backend: { resource: { apiGroup: example.com, kind: Bucket, name: icons } }
refusedWith:
  - metadata.annotations: { kubernetes.io/ingress.class: private }
  - spec.rules.0.host: 192.0.2.1
  - spec.rules.0.http.paths.0.path: /a//b
  - spec.rules.0.http.paths.0.backend.service.port.name: http
  - spec.rules.0.http.paths.0.backend.resource: { kind: Bucket, name: icons }
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: { name: public }
spec:
  controller: example.com/ingress
  parameters: { kind: ConfigMap, name: ingress, scope: Namespace, namespace: shop }
refusedWith:
  - spec.parameters.scope: Cluster
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: shop }
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{ podSelector: {} }, { ipBlock: { cidr: 10.0.0.0/8, except: [10.1.0.0/16] } }]
      ports: [{ port: 8000, endPort: 8100, protocol: TCP }, { port: http }, { port: 80 }]
  egress: [{}]
refusedWith:
  - spec.ingress.0.from.1.ipBlock.except: [192.0.2.0/24]
  - spec.ingress.0.from.1.podSelector: {}
  - spec.ingress.0.from.1.namespaceSelector: {}
  - spec.ingress.0.ports.0.port: http
  - spec.ingress.0.ports.0.endPort: 7000
warnedWith:
  - spec.ingress.0.from.1.ipBlock.cidr: 10.0.0.1/8
  - spec.ingress.0.from.1.ipBlock.except: [10.1.0.1/16]
