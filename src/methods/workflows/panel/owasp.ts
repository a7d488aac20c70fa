/** The OWASP Top 10 of 2025. */
const CATEGORIES = new Map([
  ['A01', 'Broken Access Control'],
  ['A02', 'Security Misconfiguration'],
  ['A03', 'Software Supply Chain Failures'],
  ['A04', 'Cryptographic Failures'],
  ['A05', 'Injection'],
  ['A06', 'Insecure Design'],
  ['A07', 'Authentication Failures'],
  ['A08', 'Software or Data Integrity Failures'],
  ['A09', 'Security Logging and Alerting Failures'],
  ['A10', 'Mishandling of Exceptional Conditions'],
]);

/** "A05:2025 Injection" */
export function owaspCategory(code = ''): string {
  return CATEGORIES.has(code) ? `${code}:2025 ${CATEGORIES.get(code)}` : 'Other';
}

export function owaspCategories(): string {
  return [...CATEGORIES].map((entry) => entry.join(' ')).join('; ');
}
