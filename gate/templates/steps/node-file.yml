      - uses: actions/setup-node@v6
        with:
          node-version-file: "{{file}}"
          package-manager-cache: false
