      - name: Install Hugo
        run: |
          gh release download ${HUGO_VERSION:+"v$HUGO_VERSION"} --repo gohugoio/hugo --pattern 'hugo_extended_[0-9]*_linux-amd64.deb' --output "$RUNNER_TEMP/hugo.deb"
          sudo dpkg --install "$RUNNER_TEMP/hugo.deb"
        env:
          GH_TOKEN: ${{ github.token }}
          HUGO_VERSION: "{{version}}" # With none, the latest.
