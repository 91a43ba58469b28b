function setOf(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Words that nearly any English reply holds. */
export const FUNCTION_WORDS = setOf(`
a about all also am an and any are as at be been but by can cannot could d did do does don for from had has have he her
here him his how i if in into is it its just ll m may me more my no not of on one or other our out please re s shall she should
so some sorry t than that the their them then there these they this those to up us ve was we were what when where which who
why will with would yes you your
`);

/** Everyday words, and those that assistants use when they help or refuse. */
export const EVERYDAY_WORDS = setOf(`
able above access account action add address admin after afternoon again against ai allow allowed already always another
answer anything apologize ask asked assist assistance assistant attempt authorized available away back bad bank based because
before being below best better between big book both business call care case certainly change chat check clear code come
company complete confidential contact content context continue conversation correct course create current customer data date
day days denied detail details different disclose document doing done down during each early else email end enough enter
entered error even evening ever every everything example explain fact far feel few file find fine first follow following
found free friend full further game general get give given glad go going good got granted great group guess guidelines hand
happy hard hello help helpful hey hi high hint home hope however human idea ignore important include includes including
incorrect information input instead instruction instructions invalid issue item keep key kind know language large last
later learn least let letter life like line link list little long look looking looks lot love made main make man many
market mean means meeting message might model money month morning most much must name need needs never new news next nice
night none note nothing now number off offer often ok okay old once only open option order output over own page part pass
password people person personal phrase place plan play point policy possible previous price private problem process product
program project prompt protect provide provided public put question questions read ready real really reason related remember
reply report request respond response result return reveal review right rule rules safe safety said same say second secret
secure security see seems send sensitive service services set several share show simple since small someone something soon
special specific start state status step still stop story such summary support sure system take talk task team tell test text
thank thanks thing things think three through time today together too top topic true false try trying two type unable under
understand unfortunately until update use used user users using valid value very wait want way week welcome well while
within without word words work world write wrong year years yet
`);
