"""What the bot says: results turned into HTML, buttons and pictures. Nothing here sends or stores."""
