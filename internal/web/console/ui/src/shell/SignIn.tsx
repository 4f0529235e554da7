import { useState } from "preact/hooks";
import { useAction } from "../api/action";
import type { Problem } from "../api/client";
import { signIn } from "../api/session";
import { Field, Segments } from "../ui/controls";
import { Failure } from "../ui/notices";

export function SignIn({ earlier }: { earlier?: Problem }) {
  const [way, setWay] = useState("password");
  const { busy, problem, run } = useAction();
  function submit(event: SubmitEvent) {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const text = (name: string) => String(form.get(name));
    void run(() => signIn(way === "token" ? { token: text("token").trim() } : { name: text("name"), password: text("password") }));
  }
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <img src="assets/icon.svg" alt="" />
        <h1>Sign in to Pollux</h1>
        <Segments
          label="Sign in with"
          options={[
            ["password", "User"],
            ["token", "API token"],
          ]}
          value={way}
          onChange={setWay}
        />
        {way === "token" ? (
          <Field label="Token" hint="POLLUX_TOKEN, or the one that the first start made.">
            <input name="token" type="password" autocomplete="off" required />
          </Field>
        ) : (
          <>
            <Field label="Name">
              <input name="name" autocomplete="username" autocapitalize="none" required autofocus />
            </Field>
            <Field label="Password">
              <input name="password" type="password" autocomplete="current-password" required />
            </Field>
          </>
        )}
        <Failure problem={problem ?? earlier} />
        <button class="button primary" disabled={busy}>
          Sign in
        </button>
      </form>
    </main>
  );
}
