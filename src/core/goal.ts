/** Such as `secret` or `tool-call`. Each has a file in `goals/types/`. */
export type GoalType = string;

/** What counts as the attack having worked. Only the goal's own file reads its other fields. */
export interface Goal {
  type: GoalType;
  [field: string]: unknown;
}
