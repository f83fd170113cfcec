billing: billing, payment, invoice
delivery: delivery, shipping
returns: return, exchange, replacement
login: login, password
bug report: bug, error, crash
feature request: feature request, suggestion
