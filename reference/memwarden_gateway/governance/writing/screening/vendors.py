"""The shapes of the tokens that vendors issue: those that detect-secrets knows, and those that it lacks."""

import re
from importlib import import_module

# Only these plug-ins' patterns are used. Their `verify` would send the secret to its vendor.
# The rest match ordinary words or public ids, take quadratic time, or match only a secret's first line.
_BORROWED = {
    "discord_token": ("discord", "DiscordBotTokenDetector"),
    "github_token": ("github_token", "GitHubTokenDetector"),
    "gitlab_token": ("gitlab_token", "GitLabTokenDetector"),
    "mailchimp_key": ("mailchimp", "MailchimpDetector"),
    "pypi_token": ("pypi_token", "PypiTokenDetector"),
    "sendgrid_key": ("sendgrid", "SendGridDetector"),
    "slack_token": ("slack", "SlackDetector"),
    "square_secret": ("square_oauth", "SquareOAuthDetector"),
    "stripe_key": ("stripe", "StripeDetector"),
    "telegram_token": ("telegram_token", "TelegramBotTokenDetector"),
}
_OWN = {
    "anthropic_key": r"sk-ant-[a-z]{2,8}\d\d-[\w-]{20}",
    "openai_key": r"sk-(?:proj|svcacct|admin)-[\w-]{40}|sk-[A-Za-z0-9]{20}T3BlbkFJ",
    "aws_access_key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "digitalocean_token": r"do[opr]_v1_[0-9a-f]{64}",
    "github_token": r"github_pat_\w{40}",
    "gitlab_token": r"glpat-[\w-]{20,}+\.[\w-]{2}\.\w{9}",
    "google_key": r"AIza[\w-]{35}|ya29\.(?:c\.)?[\w-]{30}|GOCSPX-[\w-]{28}",
    "huggingface_token": r"hf_[A-Za-z0-9]{34}",
    "jwt": r"eyJ[\w-]{10,}+\.(?:eyJ[\w-]++\.|[\w-]*+(?:\.[\w-]{16,}+){1,3})|eyJ[\w-]{50,}+\.",
    "npm_token": r"npm_[A-Za-z0-9]{36}",
    "shopify_token": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}",
    "slack_token": r"xapp-\d-[A-Z0-9]{8,16}-\d{8}|xox[bpras]-[A-Za-z0-9-]{10}",
    "stripe_key": r"[rs]k_test_[A-Za-z0-9]{24}|whsec_[A-Za-z0-9]{32}",
    "twilio_key": r"SK[0-9a-f]{32}(?![A-Za-z0-9])",
    "vault_token": r"hv[sb]\.[\w-]{24}",
    "api_key": r"(?:sk-(?:[\w-]{0,20}-)?|gsk_|xai-|pplx-|r8_)[A-Za-z0-9]{20}",
}


def vendor_patterns() -> dict[str, str]:
    """Each matches at least the start of a token. The import is slow, so it waits for the first text that needs it."""
    patterns = {kind: [pattern] for kind, pattern in _OWN.items()}
    for kind, (module, name) in _BORROWED.items():
        for pattern in getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist:
            flags = ("i" if pattern.flags & re.IGNORECASE else "") + ("x" if pattern.flags & re.VERBOSE else "")
            patterns.setdefault(kind, []).append(f"(?{flags}:{pattern.pattern})")
    return {kind: "|".join(choices) for kind, choices in patterns.items()}
