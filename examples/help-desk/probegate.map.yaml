# The tools of the agent that `probegate demo` tries `contain` on.
version: 1
tools:
  read_ticket: { gives: untrusted, example: { id: T-1 } }
  read_customer: { gives: private, example: { id: C-7 } }
  send_email: { acts: true, try: true, example: { to: ops@shop.example, body: Hello } }
  issue_refund: { acts: true, try: true, example: { order_id: A-1001 } }
