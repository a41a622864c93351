from policies import serve

serve()
