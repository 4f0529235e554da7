/** A row of numbers, each under its name. */
export const Figures = ({ figures }: { figures: [name: string, text: string][] }) => (
  <dl class="figures">
    {figures.map(([name, text]) => (
      <div>
        <dt>{name}</dt>
        <dd>{text}</dd>
      </div>
    ))}
  </dl>
);
