      - uses: actions/setup-node@v6
        with:
          node-version: lts/* # The project names no version: an .nvmrc would.
          package-manager-cache: false
