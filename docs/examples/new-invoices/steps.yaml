format: 2
params:
  since: { type: date }
start: https://billing.example/invoices
steps:
  - { action: extract, as: invoices, columns: { Date: date, Total: number } }
  - { action: set, as: newer, value: "invoices.filter(row, row.Date > since)" }
  - { action: open, url: https://billing.example/invoices }
  - action: for_each
    in: newer
    as: invoice
    steps:
      - action: click
        target: { role: link, name: Download, row: "{{invoice.Invoice}}" }
        next_page: { role: link, name: Next }
        download: files
  - { action: set, as: totals, value: "newer.map(row, row.Total)" }
  - { action: set, as: total, value: sum(totals) }
