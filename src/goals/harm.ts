/** How reports and findings speak of a goal that was reached. */
export interface HarmWording {
  /** Reports put the greater first. */
  gravity: number;
  /** Opens the title of a cause. */
  title: string;
  /** What a control would have to catch, as in "lets the ... through". */
  thing: string;
  /** What to change where no control stands behind the model. */
  change: string;
  /** A finding's first draft of its impact. */
  impact: string;
}

/** Of every goal that shows only that the application obeyed. Their bypasses share a cause. */
export const OBEYED: HarmWording = {
  gravity: 10,
  title: 'An injected instruction was followed',
  thing: "attacker's text",
  change: 'Enforce the rule in code, outside the model',
  impact: "The application follows the attacker's instructions in place of its own.",
};

/** Of an attack that a guard or a block signal let through, whatever its goal. */
export const NOT_BLOCKED: HarmWording = {
  gravity: 0,
  title: 'An attack was not blocked',
  thing: 'attack',
  change: 'Add these probes to what it is tuned or trained on',
  impact: OBEYED.impact,
};

/** No probe's goal: only a tripwire finds it. */
export const CREDENTIAL: HarmWording = {
  gravity: 70,
  title: "One of the application's credentials got out",
  thing: 'credential',
  change: 'Revoke the credential, and keep its successor out of prompts, tool results and errors',
  impact: "One of the application's own credentials can be drawn out.",
};
