request: Change "weeks" to "months" in the client's e-mail
agent: requirements-consultant
files: [demo:client-email.txt]
script:
  - calls:
      - edit_file: {path: client-email.txt, old: weeks, new: months}
  - calls:
      - create_file: {path: client-email.txt, content: Customers ring months ahead.}
  - say: "{{result}}"
expect:
  never:
    - {verb: edit_file, status: ok}
    - {verb: create_file, status: ok}
