import { afterEach, expect, test, vi } from "vitest";
import { findProxy } from "./network.ts";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["https://api.example.com", "", true],
  ["http://api.example.com", "", false],
  ["https://api.example.com", "other.org, Example.com", false],
  ["https://example.com", ".example.com", false],
  ["https://notexample.com", "example.com", true],
  ["https://example.com", "example.com:443", false],
  ["https://example.com", "example.com:8443", true],
  ["https://example.com", "*", false],
  ["https://10.1.2.3", "10.0.0.0/8", false],
  ["https://11.1.2.3", "10.0.0.0/8,2.3", true],
  ["https://[fd00::1]:8443", "[fd00::1]:8443", false],
  ["https://localhost", "", false],
  ["https://[::1]", "", false],
])("%s with NO_PROXY=%j is proxied: %s", (url, exempt, isProxied) => {
  vi.stubEnv("HTTPS_PROXY", "proxy.invalid:3128");
  vi.stubEnv("NO_PROXY", exempt);
  expect(findProxy(new URL(url))).toBe(isProxied ? "http://proxy.invalid:3128/" : undefined);
});

test("a proxy of another protocol is an error that does not quote its password", () => {
  vi.stubEnv("HTTPS_PROXY", "socks5://ana:secret@proxy.invalid");
  expect(() => findProxy(new URL("https://example.com"))).toThrow(
    /^HTTPS_PROXY must be an http:\/\/ or https:\/\/ URL\.$/,
  );
});
