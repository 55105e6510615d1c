// Memwarden's default policy. It is asked only about memories that the caller can already reach.
// Of the views that it permits, the richest is shown: raw, summary, masked, metadata.

@id("use-memory")
permit (
  principal,
  action in [Action::"write", Action::"update", Action::"expire", Action::"revoke",
             Action::"delete", Action::"purge", Action::"search", Action::"export"],
  resource
) unless { principal.role == "auditor" };

@id("read-audit")
permit (principal, action == Action::"read_audit", resource);

@id("ordinary-is-raw")
permit (principal, action == Action::"view_raw", resource)
when { ["public", "internal"].contains(resource.sensitivity) }
unless { principal.role == "auditor" };

@id("confidential-is-masked")
permit (principal, action == Action::"view_masked", resource)
when { resource.sensitivity == "confidential" }
unless { principal.role == "auditor" };

@id("metadata-is-visible")
permit (principal, action == Action::"view_metadata", resource);

@id("privileged")
permit (principal, action in [Action::"view_raw", Action::"lower_sensitivity"], resource)
when { ["admin", "reviewer"].contains(principal.role) };

@id("read-history")
permit (principal, action == Action::"read_history", resource)
unless { principal.role == "auditor" };

@id("oversee")
permit (principal, action in [Action::"review", Action::"restore", Action::"recover", Action::"explain"], resource)
when { ["admin", "reviewer"].contains(principal.role) };

@id("administer")
permit (
  principal,
  action in [Action::"manage_keys", Action::"subject_access", Action::"erase", Action::"legal_hold"],
  resource
) when { principal.role == "admin" };

@id("ordinary-is-embedded")
permit (principal, action == Action::"embed_remotely", resource)
when { ["public", "internal"].contains(resource.sensitivity) };
