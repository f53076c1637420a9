# Health checks for Headrace's kinds. This is a patch, not a whole ConfigMap:
#   kubectl patch configmap argocd-cm -n argocd --type merge --patch-file argocd-cm.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.headrace.dev_LakeTask: &check |
    -- The conditions follow kstatus. Argo CD gives this script no string library.
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for the operator"}
    end

    local holds = {}
    for _, condition in ipairs(status.conditions or {}) do
      holds[condition.type] = condition.status == "True"
    end
    local message = status.message or status.state
    if holds.Stalled then
      return {status = "Degraded", message = message}
    end
    if not holds.Ready then
      return {status = "Progressing", message = message}
    end

    -- Not Suspended: a sync wave would wait for it without end.
    if (obj.spec.triggerSpec or obj.spec).disabled then
      return {status = "Healthy", message = "Disabled"}
    end
    return {status = "Healthy", message = status.alert and status.alert.message or message}
  resource.customizations.health.headrace.dev_Pipeline: *check
  resource.customizations.health.headrace.dev_Protocol: *check
  resource.customizations.health.headrace.dev_WorkflowInvocation: *check
