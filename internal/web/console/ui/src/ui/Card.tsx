import type { ComponentChildren } from "preact";

export const Card = ({ title, tools, children }: { title: ComponentChildren; tools?: ComponentChildren; children: ComponentChildren }) => (
  <section class="card">
    <header>
      <h2>{title}</h2>
      {tools}
    </header>
    {children}
  </section>
);
