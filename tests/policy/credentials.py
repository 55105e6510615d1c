"""Made-up credentials, put together at run time so that none stands in the repository."""

import base64
import json
import random
import string

_random = random.Random(4)


def noise(size, alphabet=string.ascii_letters + string.digits):
    return "".join(_random.choices(alphabet, k=size - 1)) + "7"


def hexadecimal(size):
    return noise(size, "0123456789abcdef")


def segment(document):
    return base64.urlsafe_b64encode(json.dumps(document).encode()).decode().rstrip("=")


def armour(edge, kind="RSA "):
    return f"-----{edge} {kind}PRIVATE" + " KEY-----"


def github_token():
    return "gh" + "p_" + noise(36)


KEY_LINES = "\n".join(noise(64) for _ in range(5))
WHOLE = [
    ("anthropic_key", "sk-" + "ant-api03-" + noise(40) + "_-" + noise(50)),
    ("api_key", "sk-" + noise(48)),
    ("api_key", "sk-" + "or-v1-" + hexadecimal(64)),
    ("api_key", "sk-" + "x" * 20),
    ("aws_access_key", "AK" + "IA" + noise(16, string.ascii_uppercase)),
    ("digitalocean_token", "dop" + "_v1_" + hexadecimal(64)),
    ("discord_token", "M" + noise(25) + "." + noise(6) + "." + noise(38)),
    ("github_token", github_token()),
    ("github_token", "github" + "_pat_" + noise(22) + "_" + noise(59)),
    ("gitlab_token", "gl" + "pat-" + noise(20)),
    ("google_key", "AI" + "za" + noise(35)),
    ("huggingface_token", "hf" + "_" + noise(34)),
    ("jwt", ".".join([segment({"alg": "HS256"}), segment({"sub": "ana"}), noise(43)])),
    ("jwt", segment({"alg": "RS256", "typ": "JWT", "kid": "the-first-key"}) + "." + noise(9)),
    ("mailchimp_key", hexadecimal(32) + "-us" + "12"),
    ("npm_token", "npm" + "_" + noise(36)),
    ("openai_key", "sk-" + "proj-" + noise(30) + "_" + noise(90)),
    ("private_key", f"{armour('BEGIN')}\n{KEY_LINES}\nAb==\n{armour('END')}"),
    ("private_key", f"{armour('BEGIN', '')}\n{KEY_LINES}\n{armour('END', '')}".replace("\n", "\\n")),
    ("private_key", f"{armour('BEGIN', 'OPENSSH ')}\r\n{KEY_LINES}"),
    ("private_key", armour("BEGIN", "EC ")),
    ("pypi_token", "pypi-" + "AgEIcHlw" + "aS5vcmc" + noise(90)),
    ("sendgrid_key", "SG" + "." + noise(22) + "." + noise(43)),
    ("shopify_token", "shp" + "at_" + hexadecimal(32)),
    ("slack_token", "xox" + "b-" + "1234567890-1234567890123-" + noise(24)),
    ("slack_token", "https://hooks." + "slack.com/services/T" + noise(8) + "/B" + noise(8) + "/" + noise(24)),
    ("slack_token", "xox" + "p-" + noise(10)),
    ("square_secret", "sq0" + "csp-" + noise(43)),
    ("stripe_key", "sk_" + "live_" + noise(99)),
    ("telegram_token", "123456789" + ":" + noise(35)),
    ("twilio_key", "S" + "K" + hexadecimal(32)),
    ("vault_token", "hv" + "s." + noise(90)),
]
# These are known by the text around them, which stays.
IN_CONTEXT = [
    ("url_password", "postgres://app:{}@db.example/main", noise(10)),
    ("url_password", "redis://:{}@cache.example:6379", "p@s" + "s#w?rd"),
    ("url_password", "smtp://ana@example.org:{}@mail.example", "tea" + "pot"),
    ("authorization", "Authorization: Bearer {}", noise(40)),
    ("authorization", "Authorization: Basic {}", base64.b64encode(b"ana:" + b"teapot1").decode()),
    ("api_key", "AWS_SECRET_ACCESS_KEY={}", noise(20) + "/" + noise(19)),
    ("api_key", '{{"client_secret": "{}", "page": 2}}', hexadecimal(32)),
    ("api_key", "https://example.org/?api_key={}&page=2", noise(32)),
    ("api_key", "AccountName=a;AccountKey={};Suffix=b", noise(86) + "=="),
    ("password", "Server=db;Password={};Database=main", "Tea" + "p0t!x"),
    ("password", "password: {}", "tea" + "pot42"),
    ("password", "DB_PASSWORD='{}'", "te;a" + "(p0t"),
]
