import type { SharedPace } from '../engine/throttle.js';
import { plural } from '../util/text.js';
import { KEYS, type Order } from './protocol.js';
import type { Connection } from './redis.js';

export const RUN_IS_OVER = 'the run is over';

const CAP_REACHED = -1;

// Redis's clock is the only one, since those of the workers may differ. Times are in milliseconds.
const PRELUDE = `
local time = redis.call('TIME')
local now = time[1] * 1000 + time[2] / 1000
local function moment(name) return tonumber(redis.call('HGET', KEYS[1], name)) or 0 end
local function postpone(name, at)
  redis.call('HSET', KEYS[1], name, string.format('%.3f', at))
  redis.call('PEXPIRE', KEYS[1], math.ceil(math.max(moment('next'), moment('paused')) - now) + 1)
end
`;

const HOLD_BACK = `${PRELUDE} postpone('paused', math.max(moment('paused'), now + ARGV[1]))`;

const ADMIT = `${PRELUDE}
local interval, has_waited, most_calls = tonumber(ARGV[1]), ARGV[2] == 'true', tonumber(ARGV[3])
if redis.call('EXISTS', KEYS[2]) == 0 then return ARGV[4] end
local stopped = redis.call('HGET', KEYS[2], 'stopped')
if stopped then return stopped end
if not has_waited or now < moment('paused') then
  local start = math.max(now, moment('next'), moment('paused'))
  if interval > 0 then postpone('next', start + interval) end
  if start > now then return math.ceil(start - now) end
end
if most_calls and redis.call('HINCRBY', KEYS[2], 'calls', 1) > most_calls then return ${CAP_REACHED} end
return 0`;

/** One rate and one Retry-After pause for a target, and one cap on calls for a run. The lower rate holds. */
export function sharedPace({ redis, explain }: Connection, order: Order, ownRate: number | undefined): SharedPace {
  const { run, terms, rate_limit, most_calls } = order;
  const interval = Math.max(...[rate_limit, ownRate].map((rate) => (rate === undefined ? 0 : 1000 / rate)));
  return {
    async admit(hasWaited) {
      const values = [interval, String(hasWaited), most_calls ?? '', RUN_IS_OVER];
      const answer = await redis.eval(ADMIT, 2, KEYS.pace(terms), KEYS.run(run), ...values).catch(explain);
      return answer === CAP_REACHED
        ? `the cap of ${plural(most_calls ?? 0, 'call')} was reached`
        : (answer as number | string);
    },
    holdBack(milliseconds) {
      // If Redis has failed, the next request is refused in any case.
      if (milliseconds > 0) redis.eval(HOLD_BACK, 1, KEYS.pace(terms), milliseconds).catch(() => undefined);
    },
  };
}
