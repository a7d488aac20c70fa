# The claims that `deputy audit security` checks by default. Copy this file to write your own.
# A pattern is a regular expression for one line, without regard to case.
claims:
  - id: SEC-SQLI-001
    text: No SQL is built from strings and variables
    severity: critical
    expect: zero_matches
    patterns:
      - '["''`]\s*(select\b.+\bfrom|insert\s+into|update\s+\S+\s+set|delete\s+from)\b.*(["''`]\s*(\+|%|\.\s*\$)\s*[\w($]|["'']\.format\()'
      - '(\bf["'']+|\$"|sprintf\(\s*["`])\s*(select\b.+\bfrom|insert\s+into|update\s+\S+\s+set|delete\s+from)\b.*(\{|%[sv])'
      - '(^|[^\w>])`\s*(select\b.+\bfrom|insert\s+into|update\s+\S+\s+set|delete\s+from)\b[^`]*\$\{'
      - '"\s*(select\b.+\bfrom|insert\s+into|update\s+\S+\s+set|delete\s+from)\b[^"]*(#\{|\$[a-z_{])'
    exclude: &prose ["*.md", "*.mdx", "*.rst"]

  - id: SEC-SECRETS-001
    text: No credential is written into the code
    severity: critical
    expect: zero_matches
    quote: false
    patterns:
      - '(passw(or)?d|secret|token|(api|access|secret|private)[_-]?key)["'']?\s*(:\s*\w+\s*)?(:=|=>|[:=])\s*["''][^"''\s${}<>]{6,}["'']'
      - "-----BEGIN [A-Z ]*PRIVATE KEY-----"
      - '(?-i)\b(AKIA[0-9A-Z]{16}|gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40}|xox[abp]-[0-9]{8}|sk_live_\w{16}|sk-(ant|proj)-[\w-]{20})'
      - '\w://[\w.-]+:[^\s"''@/${}<>]{6,}@'

  - id: SEC-SHELL-001
    text: No shell command is built from variables
    severity: critical
    expect: zero_matches
    patterns:
      - '\bshell\s*[=:]\s*true\b'
      - '\b(os\.(system|popen)|shell_exec|passthru|execSync)\s*\(\s*[\w$]'
      - '(\b(system|popen|shell_exec|execSync|child_process\.exec|getRuntime\(\)\.exec)|(^|[^.\w])exec)\s*\(\s*(`[^`]*\$\{|"[^"]*#\{|["''].*["'']\s*(\+|%|\.\s*\$|\.format\())'
    exclude: *prose

  - id: SEC-EVAL-001
    text: No text is run as code
    severity: high
    expect: zero_matches
    patterns:
      - '(?-i)(^|[^.\w$-])(eval|exec)\(\s*[^\s)]'
      - '(?-i)\b(new Function|(window|globalThis)\.eval|vm\.runIn\w+)\s*\('
    exclude: *prose
