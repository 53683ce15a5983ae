      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: "{{version}}"
