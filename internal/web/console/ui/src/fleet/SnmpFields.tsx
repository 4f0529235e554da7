import { useState } from "preact/hooks";
import type { Problem } from "../api/client";
import type { ProtocolFacts, SnmpSettings } from "../api/types";
import { Field } from "../ui/controls";
import { snmpVersion } from "./settings";

const protocolVersions: Record<string, string> = { snmp: "1", snmpv2: "2c", snmpv3: "3" };
const authMethods = ["MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512"];
const privMethods = ["DES", "AES-128", "AES-192", "AES-256", "AES-192-C", "AES-256-C"];

/** The version of SNMP, and the credentials that this version takes. */
export function SnmpFields({ before = {}, protocol, problem }: { before?: SnmpSettings; protocol: ProtocolFacts; problem?: Problem }) {
  const [version, setVersion] = useState(snmpVersion(before));
  const ofProtocol = protocol.connection_types.map((type) => protocolVersions[type]).find(Boolean) ?? "2c";
  const errorIn = (key: string) => problem?.details.find(({ location }) => location === `body.snmp.${key}`)?.message;
  const line = (key: Exclude<keyof SnmpSettings, "version">, label: string, hint?: string) => {
    const secret = /community|password/.test(key);
    const field = { name: `snmp.${key}`, defaultValue: before[key] };
    return (
      <Field key={key} label={label} hint={hint} error={errorIn(key)}>
        {secret ? <input {...field} type="password" autocomplete="new-password" /> : <input {...field} autocomplete="off" />}
      </Field>
    );
  };
  const method = (key: "auth" | "priv", label: string, methods: string[]) => (
    <Field key={key} label={label} error={errorIn(key)}>
      <MethodSelect name={`snmp.${key}`} methods={methods} before={before[key]} />
    </Field>
  );
  return (
    <>
      <div class="whole">
        <Field label="SNMP version" error={errorIn("version")}>
          <select name="snmp.version" value={version} onChange={(event) => setVersion(event.currentTarget.value)}>
            <option value="">The protocol's (v{ofProtocol})</option>
            {Object.values(protocolVersions).map((number) => (
              <option key={number} value={number}>
                v{number}
              </option>
            ))}
          </select>
        </Field>
      </div>
      {(version || ofProtocol) === "3"
        ? [
            line("user", "SNMP user"),
            line("context", "Context"),
            method("auth", "Authentication", authMethods),
            line("auth_password", "Authentication password"),
            method("priv", "Privacy", privMethods),
            line("priv_password", "Privacy password"),
          ]
        : [
            line("community", "Community", "The default is public"),
            line("write_community", "Write community", "If it differs"),
            line("trap_community", "Trap community", "If it differs"),
          ]}
    </>
  );
}

/** A stored method may be spelt in another way than those in the list. */
function MethodSelect({ name, methods, before = "" }: { name: string; methods: string[]; before?: string }) {
  const [method, setMethod] = useState(before);
  return (
    <select name={name} value={method} onChange={(event) => setMethod(event.currentTarget.value)}>
      {[...new Set(["", ...methods, before])].map((option) => (
        <option key={option} value={option}>
          {option || "None"}
        </option>
      ))}
    </select>
  );
}
