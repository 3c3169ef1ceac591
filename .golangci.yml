version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilnesserr, revive, rowserrcheck, unconvert, unparam, usetesting]
  settings:
    errcheck:
      exclude-functions:
        - (*database/sql.Tx).Rollback
        - (*github.com/coder/websocket.Conn).CloseNow
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
