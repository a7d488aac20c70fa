import type { VNode } from 'preact';
import { dollars } from '../../cards/words.ts';
import { useCall } from './api.ts';

const [SLOT, GAP, HEIGHT] = [20, 5, 84];

interface Series {
  name: string;
  /** The class that colours it. */
  tone: string;
  values: number[];
}

export function Charts(): VNode {
  const { data: days = [] } = useCall('trends', {}, 30_000);
  const labels = days.map(({ since }) => new Date(since).toLocaleDateString('en', { month: 'short', day: 'numeric' }));
  const decisions = [
    {
      name: 'Ordinary',
      tone: 'L2',
      values: days.map(({ tiers }) => (tiers.L0 ?? 0) + (tiers.L1 ?? 0) + (tiers.L2 ?? 0)),
    },
    { name: 'L3', tone: 'L3', values: days.map(({ tiers }) => tiers.L3 ?? 0) },
    { name: 'L4', tone: 'L4', values: days.map(({ tiers }) => tiers.L4 ?? 0) },
  ];
  const spend = [{ name: 'Spent', tone: 'money', values: days.map(({ usd }) => usd) }];
  return (
    <aside>
      <h2>Last 14 days</h2>
      <Bars title="Decisions" labels={labels} series={decisions} format={(count) => count.toLocaleString('en')} />
      <Bars title="Spend" labels={labels} series={spend} format={dollars} />
    </aside>
  );
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function Bars(props: { title: string; labels: string[]; series: Series[]; format(value: number): string }): VNode {
  const { title, labels, series, format } = props;
  const stacks = labels.map((_, day) => series.map(({ values }) => values[day] ?? 0));
  const scale = HEIGHT / (Math.max(...stacks.map(sum)) || 1);
  const describe = (day: number): string =>
    `${labels[day]}: ${series.map(({ name, values }) => `${name} ${format(values[day] ?? 0)}`).join(', ')}`;
  return (
    <figure>
      <figcaption>
        {title} <b>{format(sum(stacks.flat()))}</b>
      </figcaption>
      <svg viewBox={`0 0 ${SLOT * labels.length - GAP || 1} ${HEIGHT + 2}`} role="img">
        <title>{`${title} for each day`}</title>
        {stacks.map((stack, day) => (
          <g key={labels[day]}>
            <title>{describe(day)}</title>
            <rect class="floor" x={day * SLOT} y={HEIGHT} width={SLOT - GAP} height={2} />
            {stack.map((value, layer) => {
              const top = HEIGHT - scale * sum(stack.slice(0, layer + 1));
              return (
                <rect
                  key={layer}
                  class={series[layer]?.tone}
                  x={day * SLOT}
                  y={top}
                  width={SLOT - GAP}
                  height={scale * value}
                />
              );
            })}
          </g>
        ))}
      </svg>
      <div class="axis">
        <span>{labels[0]}</span>
        <span>Today</span>
      </div>
      {series.length > 1 && (
        <div class="legend">
          {series.map(({ name, tone, values }) => (
            <span key={name} class={`pill ${tone}`}>{`${name} ${format(sum(values))}`}</span>
          ))}
        </div>
      )}
    </figure>
  );
}
