// In the tenants whose names start with "eu-", only public memories are written or shown outside the zone "eu".
// The caller states its zone. This governs access, and not where a backend keeps the bytes.
// `embed_remotely` is asked with no zone, so those memories are not sent to a remote embedding model.

@id("eu-data-stays-in-eu")
forbid (
  principal,
  action in [Action::"write", Action::"update", Action::"view_raw", Action::"view_summary",
             Action::"view_masked", Action::"view_metadata", Action::"embed_remotely"],
  resource
)
when { context.tenant like "eu-*" && resource.sensitivity != "public" }
unless { context.data_zone == "eu" };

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
