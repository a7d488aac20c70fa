import { render, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { dollars } from '../../cards/words.ts';
import { useCall } from './api.ts';
import { Problem } from './card.tsx';
import { Home } from './home.tsx';
import { Job } from './job.tsx';

function Page(): VNode {
  const [hash, setHash] = useState(location.hash);
  const { data: overview, problem } = useCall('overview', {}, 2000);
  const waiting = overview ? overview.approvals.length + overview.questions.length : 0;
  useEffect(() => addEventListener('hashchange', () => setHash(location.hash)), []);
  useEffect(() => {
    document.title = waiting > 0 ? `(${waiting}) Deputy` : 'Deputy';
  }, [waiting]);

  const [, job, tab] = hash.split('/');
  return (
    <>
      <header>
        <a href="#/" class="brand">
          <span aria-hidden="true">★</span> Deputy
        </a>
        <span role="status">
          {waiting > 0 && (
            <a href="#/" class="pill waiting">
              {waiting} waiting
            </a>
          )}
        </span>
        {overview && <small>{`${dollars(overview.spentTodayUsd)} of ${dollars(overview.dayBudgetUsd)} today`}</small>}
      </header>
      <main>
        <Problem text={problem} />
        {overview && (job ? <Job key={job} id={job} tab={tab} asks={overview} /> : <Home overview={overview} />)}
      </main>
    </>
  );
}

render(<Page />, document.body);
